import { useState } from "preact/hooks";
import { refusal, signIn } from "~/api/session";
import { Button, Form, Prose, TextField } from "~/ui";
import { Brand } from "./Brand";

export function SignIn() {
  const [text, setText] = useState("");
  return (
    <main class="sign-in">
      <Brand />
      <div class="card">
        <Form onSubmit={() => signIn(text)}>
          <h1>Sign in</h1>
          <p class="muted">
            <Prose text="Open the link that `woodox serve` printed, or paste a token here." />
          </p>
          <TextField
            label="Token"
            type="password"
            autoComplete="off"
            required
            autoFocus
            value={text}
            onValue={setText}
            error={refusal.value}
          />
          <Button type="submit" variant="primary">
            Sign in
          </Button>
        </Form>
      </div>
    </main>
  );
}
