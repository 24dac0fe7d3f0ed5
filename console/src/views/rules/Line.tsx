import { kindOf, tokens } from "./language";

export const Line = ({ text }: { text: string }) => (
  <span class="mono wrap">
    {tokens(text).map((token, i) => (
      <span key={i} class={`rules-${kindOf(token) ?? "space"}`}>
        {token}
      </span>
    ))}
  </span>
);
