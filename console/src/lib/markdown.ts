/**
 * Markdown as places in its text, so that claims can be marked by their spans. HTML, links and
 * images are not parsed: they stay as they were written, and nothing can hide behind them.
 */
import { parser as commonMark, Table } from "@lezer/markdown";

/** Bits of a character's style. */
export const [HIDDEN, STRONG, EMPHASIS, CODE] = [1, 2, 4, 8];

export interface Block {
  tag:
    | "p"
    | "pre"
    | "ul"
    | "ol"
    | "li"
    | "blockquote"
    | "hr"
    | "table"
    | "tbody"
    | "tr"
    | "td"
    | "th";
  /** Without them, it holds the text between `from` and `to`. */
  blocks?: Block[];
  from: number;
  to: number;
  attributes?: { class?: string; start?: number; tabIndex?: number };
}

const parser = commonMark.configure([
  Table,
  {
    remove: ["HTMLBlock", "HTMLTag", "Link", "Image", "LinkEnd", "LinkReference", "SetextHeading"],
  },
]);
type Node = ReturnType<typeof parser.parse>["topNode"];

/** Past these, text is shown as it is: some texts take quadratic time to parse. */
const LONGEST = 50_000;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){20}|\*{50}|_{50}/m;
const HOLDERS = { BulletList: "ul", OrderedList: "ol", ListItem: "li", Blockquote: "blockquote" };
const STYLES: Record<string, number> = {
  StrongEmphasis: STRONG,
  Emphasis: EMPHASIS,
  InlineCode: CODE,
};
/** `__init__.py`, `2*3*4` and a glob are not emphasis. */
const OPENS_EMPHASIS = /(?<![\w/.)\]])\*/y;

export function readMarkdown(text: string): { blocks: Block[]; styles: Uint8Array } {
  const styles = new Uint8Array(text.length);
  if (text.length > LONGEST || TOO_DEEP.test(text))
    return { blocks: [{ tag: "p", from: 0, to: text.length }], styles };

  function paint({ from, to }: { from: number; to: number }, style: number) {
    for (let at = from; at < to; at++) styles[at] = (styles[at] ?? 0) | style;
  }

  function paintInline(node: Node) {
    for (const child of childrenOf(node)) {
      const style = STYLES[child.name];
      OPENS_EMPHASIS.lastIndex = child.from;
      if (style && (style === CODE || OPENS_EMPHASIS.test(text))) {
        paint(child, style);
        for (const mark of [child.firstChild, child.lastChild]) if (mark) paint(mark, HIDDEN);
      }
      if (/^(Quote|Header)Mark$/.test(child.name))
        paint({ from: child.from, to: child.to + Number(text[child.to] === " ") }, HIDDEN);
      paintInline(child);
    }
  }

  function code(node: Node): Block[] {
    const [info, lines] = [node.getChild("CodeInfo"), node.getChildren("CodeText")];
    const [from, to] = [lines[0]?.from ?? 0, lines.at(-1)?.to ?? 0];
    styles.fill(HIDDEN, from, to);
    for (const line of lines) styles.fill(0, line.from, line.to);
    const body: Block = { tag: "pre", from, to, attributes: { class: "code", tabIndex: 0 } };
    return info ? [leaf("p", info, { class: "language" }), body] : [body];
  }

  /** An empty cell has no node, so cells are found between the bars. */
  function row(node: Node): Block {
    const bars = node.getChildren("TableDelimiter").map(({ from }) => from);
    const edges = [node.from - 1, ...bars, node.to];
    const cells = edges
      .slice(1)
      .map((to, i) => ({ from: (edges[i] ?? 0) + 1, to }))
      .filter(({ from, to }, i) => (i > 0 && i < bars.length) || text.slice(from, to).trim());
    const tag = node.name === "TableHeader" ? "th" : "td";
    return { ...leaf("tr", node), blocks: cells.map((cell) => leaf(tag, cell)) };
  }

  function block(node: Node): Block[] {
    const { name } = node;
    if (name.endsWith("Mark")) return [];
    if (name === "HorizontalRule") return [{ ...leaf("hr", node), blocks: [] }];
    if (name === "FencedCode" || name === "CodeBlock") return code(node);
    if (name in HOLDERS) {
      const tag = HOLDERS[name as keyof typeof HOLDERS] as Block["tag"];
      const start = tag === "ol" ? Number.parseInt(text.slice(node.from, node.to), 10) : undefined;
      return [{ ...leaf(tag, node, { start }), blocks: childrenOf(node).flatMap(block) }];
    }
    paintInline(node);
    if (name !== "Table")
      return [leaf("p", node, name.includes("Heading") ? { class: "heading" } : {})];
    const rows = childrenOf(node).filter((child) => /^Table(Header|Row)$/.test(child.name));
    const body = { ...leaf("tbody", node), blocks: rows.map(row) };
    return [{ ...leaf("table", node, { tabIndex: 0 }), blocks: [body] }];
  }

  return { blocks: childrenOf(parser.parse(text).topNode).flatMap(block), styles };
}

const leaf = (
  tag: Block["tag"],
  { from, to }: { from: number; to: number },
  attributes?: Block["attributes"],
): Block => ({ tag, from, to, attributes });

function childrenOf(node: Node): Node[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}
