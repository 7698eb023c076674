import { createElement } from "react";
import type { Change, Value } from "@/api/types";
import { labelOf } from "@/features/glossary/concepts";
import { useGlossary } from "@/features/glossary/queries";
import { OneValue, raw, Values } from "@/features/glossary/values";
import { Notice, Tag } from "@/ui/parts";
import { compareWords, type Run } from "./words";

const ELEMENTS = { kept: "span", removed: "del", added: "ins" };

const useField = (name: string) => useGlossary().data?.field_list.find((field) => field.name === name);

function Words({ runs }: { runs: Run[] }) {
  return (
    <p className="prose">{runs.map(({ text, is }, key) => createElement(ELEMENTS[is], { key }, text))}</p>
  );
}

const wordsOf = ({ before, after }: Change) => compareWords(before[0]?.text ?? "", after[0]?.text ?? "");
const isProse = (field: ReturnType<typeof useField>) => field?.sort.endsWith("text") && !field.many;

export function Difference({ change }: { change: Change }) {
  const field = useField(change.field);
  if (isProse(field)) return <Words runs={wordsOf(change)} />;
  const only = (these: Value[], others: Value[], Mark: "del" | "ins") => {
    const shared = new Set(others.map(raw));
    return these
      .filter((value) => !shared.has(raw(value)))
      .map((value) => (
        <Mark key={raw(value)}>
          <OneValue value={value} field={field} />
        </Mark>
      ));
  };
  return (
    <div className="chips">
      {only(change.before, change.after, "del")}
      {only(change.after, change.before, "ins")}
    </div>
  );
}

/** Changes by the asset that they are to. `bare` leaves out its name, for its own page. */
export function Changes({ changes, bare }: { changes: Change[]; bare?: boolean }) {
  const groups = new Map<string | number, Change[]>();
  for (const change of changes)
    groups.set(raw(change.subject), [...(groups.get(raw(change.subject)) ?? []), change]);
  return [...groups].map(([id, its]) => {
    const naming = its.find((change) => change.field === "name");
    return (
      <div key={id} className="stack changes">
        {!bare && its[0] && (
          <div className="row">
            <OneValue value={its[0].subject} />
            {naming?.before.length === 0 && <Tag tone="good">New</Tag>}
            {naming?.after.length === 0 && <Tag tone="bad">Deleted</Tag>}
          </div>
        )}
        <dl className="fields">
          {its.map((change) => (
            <div key={change.field}>
              <dt>{labelOf(change)}</dt>
              <dd>
                <Difference change={change} />
              </dd>
            </div>
          ))}
        </dl>
      </div>
    );
  });
}

/** What somebody published meanwhile, beside what was about to be written. */
export function Conflicts({ conflicts, mine }: { conflicts: Change[]; mine: string }) {
  return (
    <Notice tone="warn">
      <div className="stack">
        <strong>Somebody else changed this in the meantime.</strong>
        {conflicts.map((change) => (
          <div key={`${raw(change.subject)}:${change.field}`} className="sides">
            <span>
              {labelOf(change)} of {change.subject.text}
            </span>
            <Side title="Theirs, as it stands now" change={change} side="before" />
            <Side title={mine} change={change} side="after" />
          </div>
        ))}
      </div>
    </Notice>
  );
}

function Side({ title, change, side }: { title: string; change: Change; side: "before" | "after" }) {
  const field = useField(change.field);
  const other = side === "before" ? "added" : "removed";
  return (
    <section className="card" aria-label={title}>
      <div className="muted small">{title}</div>
      {change[side].length === 0 && <span className="muted">Empty</span>}
      {isProse(field) ? (
        <Words runs={wordsOf(change).filter(({ is }) => is !== other)} />
      ) : (
        <Values values={change[side]} field={field} />
      )}
    </section>
  );
}
