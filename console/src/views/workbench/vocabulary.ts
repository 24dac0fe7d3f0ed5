import { request } from "~/api/client";

/** Each term, such as "wx:Task", and its meaning. */
export type Vocabulary = Map<string, string>;

const WX = "urn:woodox:";
const COMMENT = "http://www.w3.org/2000/01/rdf-schema#comment";
const BORROWED = {
  "prov:wasGeneratedBy": "The activity that made it.",
  "prov:wasDerivedFrom": "What it was made from.",
  "prov:wasInformedBy": "The activity that led to this one.",
  "prov:startedAtTime": "When the activity began.",
  "prov:endedAtTime": "When the activity ended.",
  "prov:generatedAtTime": "When it was made.",
  "rdf:type": "Its class. `a` is short for this.",
  "xsd:dateTime": "The datatype of a time.",
};

type Described = { "@id": string; [COMMENT]?: { "@value": string }[] };

export async function loadVocabulary(signal: AbortSignal): Promise<Vocabulary> {
  const headers = { Accept: "application/ld+json" };
  const described: Described[] = await (await request("/vocabulary", { headers, signal })).json();
  const ours = described.flatMap((term) => {
    const [name, meaning] = [term["@id"].replace(WX, "wx:"), term[COMMENT]?.[0]?.["@value"]];
    return meaning && /^wx:./.test(name) ? [[name, meaning.replace(/\s+/g, " ")] as const] : [];
  });
  return new Map([...ours, ...Object.entries(BORROWED)]);
}
