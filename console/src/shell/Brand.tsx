export function Brand() {
  return (
    <span class="brand">
      <svg viewBox="0 0 24 24" width="22" height="22" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="m5 9.5 3.5 7 3.2-5.5 2.8 5.5L19 6.5" />
      </svg>
      Woodox
    </span>
  );
}
