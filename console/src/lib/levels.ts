export const LEVELS: Record<string, string> = {
  L0: "An instant answer",
  L1: "A simple job",
  L2: "A standard job",
  L3: "A job with parts",
  L4: "An open question",
  L5: "A large job",
  L6: "An emergency",
};
