export type Token = { kind: string; text: string };

const KEYWORDS = new Set(
  `add after all alter and any apply as asc before begin between bigint body boolean both bulk by call
  cascade case cast char check close collect column comment commit connect constraint continue copy create
  cross current cursor database date decimal declare default delete desc distinct do drop each else elseif
  elsif end except exception exec execute exists exit external false fetch float following for forall foreign
  from full function go grant group having if immediate in index inner inout insert int integer intersect
  interval into is join key language lateral leave left like limit link loop macro matched materialized merge
  minus natural not null number numeric nvarchar of offset on open or order out outer over overwrite package
  partition pivot preceding primary prior procedure qualify raise range recursive references rename replace
  return returning returns right rollback row rows schema sel select set smallint start synonym table temp
  temporary then timestamp to top trigger true truncate type union unique unpivot update use using values
  varchar varchar2 view volatile when where while window with`.split(/\s+/),
);

/** The first to match wins. What is left open runs to the end, as it does when an excerpt cuts it. */
const PATTERNS = {
  comment: /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/,
  string: /'[^']*'?/,
  name: /"[^"\n]*"|`[^`\n]*`/,
  placeholder: /\$\{[^{}\n]*\}|#[\w.$]+#|&&?\w+/,
  number: /\d+(?:\.\d+)?(?![\p{L}\d_])/u,
  word: /[\p{L}\d_@.][\p{L}\d_$]*/u,
};
const KINDS = Object.keys(PATTERNS);
const TOKEN = new RegExp(
  Object.values(PATTERNS)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "gu",
);

function kindOf(match: RegExpExecArray): string {
  const kind = KINDS[match.findIndex((group, index) => index > 0 && group !== undefined) - 1] ?? "";
  if (kind !== "word") return kind === "name" ? "" : kind;
  if (KEYWORDS.has(match[0].toLowerCase())) return "keyword";
  return match.input[match.index + match[0].length] === "(" && !match[0].startsWith(".") ? "call" : "";
}

/** Each line as tokens that add up to exactly that line. */
export function highlight(lines: string[], language: string): Token[][] {
  if (language !== "sql") return lines.map((text) => [{ kind: "", text }]);
  const source = lines.join("\n");
  const result: Token[][] = [[]];
  function add(kind: string, span: string) {
    for (const [index, text] of span.split("\n").entries()) {
      if (index > 0) result.push([]);
      if (text) result.at(-1)?.push({ kind, text });
    }
  }
  let done = 0;
  for (const match of source.matchAll(TOKEN)) {
    const kind = kindOf(match);
    if (!kind) continue;
    add("", source.slice(done, match.index));
    add(kind, match[0]);
    done = match.index + match[0].length;
  }
  add("", source.slice(done));
  return result;
}
