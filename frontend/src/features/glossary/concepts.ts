import { useTypeOf } from "@/api/queries";
import type { Change, ConceptType, Field } from "@/api/types";
import { useIsAdmin, useIsSteward } from "@/features/account/session";
import { useGlossary } from "./queries";

export type List = { path: string; title: string; lead: string; types: ConceptType[] };

export const LISTS: List[] = [
  {
    path: "policies",
    title: "Policies and rules",
    lead: "A policy says what the organisation intends. Its rules say what that means for terms and assets.",
    types: ["policy", "rule"],
  },
  {
    path: "stewards",
    title: "Stewards",
    lead: "The people and groups who look after terms and assets. A steward needs no login.",
    types: ["steward"],
  },
  {
    path: "processes",
    title: "Business processes",
    lead: "Work that relies on reports and tables. An impact report names the processes that a change reaches.",
    types: ["business_process"],
  },
  {
    path: "labels",
    title: "Labels",
    lead: "Marks such as “Personal data”, which can be followed to wherever the values end up.",
    types: ["label"],
  },
  {
    path: "attributes",
    title: "Custom attributes",
    lead: "Fields of your own for terms and assets, each with a kind of value. Admins define them.",
    types: ["attribute"],
  },
];

/** Where concepts of a type are listed. */
export function homeOf(type: string) {
  const list = LISTS.find(({ types }) => types.some((it) => it === type));
  return list ? { to: `/glossary/${list.path}`, title: list.title } : { to: "/glossary", title: "Glossary" };
}

/** What a field is called on one type, where its general name would mislead. */
const LABELS: Record<string, string> = {
  "term.description": "Definition",
  "term.parent": "Category",
  "category.parent": "Parent category",
  "policy.parent": "Parent policy",
  "business_process.stewards": "Owners",
};

export const labelOf = ({ subject, field, label }: Change) =>
  LABELS[`${subject.asset?.type}.${field}`] ?? label;

/** The fields of one type of asset, as that type names them. */
export function useFields(type: string): Field[] {
  const all = useGlossary().data?.field_list ?? [];
  return all
    .filter((field) => field.on.includes(type) && !field.hidden)
    .map((field) => ({
      ...field,
      label: LABELS[`${type}.${field.name}`] ?? field.label,
      targets:
        { parent: [type === "policy" ? type : "category"], related: [type] }[field.name] ?? field.targets,
    }));
}

export function useMayEdit(type: string) {
  const [isSteward, isAdmin] = [useIsSteward(), useIsAdmin()];
  return type === "attribute" ? isAdmin : isSteward;
}

export const useNoun = (type: string) => useTypeOf()(type).label.toLowerCase();
