import "../styles/index.css";
import { render } from "preact";
import { embedded, type Outline, unpack } from "./embedded";
import { Report } from "./Report";

// If this fails, the page keeps the summary that it came with.
void unpack<Outline>("outline").then((outline) => {
  const app = document.getElementById("app") as HTMLElement;
  app.replaceChildren();
  render(<Report outline={outline} source={embedded(outline)} />, app);
});
