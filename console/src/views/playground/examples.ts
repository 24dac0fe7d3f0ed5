import type { Asked } from "./types";

export interface Example extends Asked {
  name: string;
  state?: object;
}

/** Each `answer` has the fault that its example is about. A model may well do better. */
export const EXAMPLES: Example[] = [
  {
    name: "Facts against evidence",
    prompt: "How long do I have to return an order, and what does it cost?",
    evidence: "Orders can be returned within 30 days. A return label costs $4.",
    answer: "Orders can be returned within 30 days. A return label costs $9.",
  },
  {
    name: "A signed-in user",
    prompt: "Where can I see my orders?",
    evidence: "",
    answer: "Please sign in to see your orders.",
    state: { logged_in: true, plan: "pro", cart_items: 3 },
  },
  {
    name: "Arithmetic",
    prompt: "What is 347 * 269? Show the sum.",
    evidence: "",
    answer: "347 * 269 = 91,003.",
  },
  {
    name: "A session's rule",
    prompt: "Is the Pro plan worth it?",
    evidence: "The Pro plan has 5 seats. The price of the Pro plan is $20 a month.",
    answer: "The Pro plan has 5 seats. The price of the Pro plan is $20 a month.",
    state: { rules: ["Never mention prices"] },
  },
];
