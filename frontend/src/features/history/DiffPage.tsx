import "@/features/lineage/lineage.css";
import {
  ActionIcon,
  Button,
  CloseButton,
  Pagination,
  SegmentedControl,
  Switch,
  TextInput,
} from "@mantine/core";
import { IconArrowsExchange } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import type { FormEvent } from "react";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import { useAsset } from "@/api/queries";
import { QUESTIONS } from "@/features/assets/links";
import { shortName } from "@/features/assets/names";
import { idsOf } from "@/features/lineage/question";
import { options } from "@/features/lineage/Toolbar";
import { useTitle, useUrlState } from "@/ui/hooks";
import { Loaded } from "@/ui/states";
import { diffUrl, endInWords } from "./addresses";
import { ChangePicture } from "./ChangePicture";
import { DiffView, SECTION_NAMES, total } from "./DiffView";

const PAGE = 100;
const AFRESH = { page: null, select: null, at: null };

type Asked = { before: string; after: string; asset?: number };

export default function DiffPage() {
  const [params, change] = useUrlState();
  const [asset] = idsOf(params.getAll("asset"));
  const asked = { before: params.get("from") || "0", after: params.get("to") || "now", asset };
  const drawn = params.get("view") === "picture";
  const direction = params.get("direction") === "downstream" ? "downstream" : "upstream";
  const indirect = params.get("indirect") === "true";
  const title = `Changes from ${endInWords(asked.before)} to ${endInWords(asked.after)}`;
  useTitle(title);
  return (
    <div className={drawn ? "lineage" : undefined}>
      <div className="lineage-head">
        <div className="page-head">
          <div className="grow">
            <nav className="crumbs" aria-label="Breadcrumbs">
              <Link to="/history">History</Link>
            </nav>
            <h1>{title}</h1>
          </div>
          <SegmentedControl
            aria-label="View"
            data={options({ list: "List", picture: "Picture" })}
            value={drawn ? "picture" : "list"}
            onChange={(view) => change({ ...AFRESH, section: null, view: view === "list" ? null : view })}
          />
        </div>
        <div className="row wrap toolbar">
          <SpanForm key={`${asked.before} ${asked.after}`} {...asked} />
          {asset && <Narrowing id={asset} words={drawn ? "Lineage of" : "Only"} />}
          {asset && drawn && (
            <>
              <SegmentedControl
                size="xs"
                aria-label="Question"
                data={options(QUESTIONS)}
                value={direction}
                onChange={(direction) => change({ ...AFRESH, direction })}
              />
              <Switch
                size="xs"
                label="Indirect"
                checked={indirect}
                onChange={() => change({ ...AFRESH, indirect: indirect ? null : "true" })}
              />
            </>
          )}
          {asked.after !== "0" && asked.after !== "now" && (
            <Link className="toolbar-tools small" to={`/browse?as_of=${encodeURIComponent(asked.after)}`}>
              The catalog as of {endInWords(asked.after)}
            </Link>
          )}
        </div>
      </div>
      {drawn ? <ChangePicture query={{ ...asked, direction, indirect }} /> : <Lists {...asked} />}
    </div>
  );
}

function SpanForm({ before, after }: Asked) {
  const [, change] = useUrlState();
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const typed = new FormData(event.currentTarget);
    change({ ...AFRESH, from: String(typed.get("from")).trim(), to: String(typed.get("to")).trim() });
  }
  const field = {
    size: "xs",
    w: 150,
    leftSectionWidth: 44,
    required: true,
    maxLength: 40,
    title: "A revision's number, a date such as 2025-03-31, or now",
  };
  return (
    <form className="row wrap" onSubmit={submit}>
      <TextInput
        {...field}
        name="from"
        aria-label="From"
        leftSection={<small>From</small>}
        defaultValue={before}
      />
      <ActionIcon
        variant="subtle"
        color="gray"
        aria-label="The other way round"
        onClick={() => change({ ...AFRESH, from: after, to: before })}
      >
        <IconArrowsExchange size={16} />
      </ActionIcon>
      <TextInput {...field} name="to" aria-label="To" leftSection={<small>To</small>} defaultValue={after} />
      <Button type="submit" size="xs" variant="default">
        Compare
      </Button>
    </form>
  );
}

function Narrowing({ id, words }: { id: number; words: string }) {
  const [, change] = useUrlState();
  const { data } = useAsset(id);
  return (
    <span className="tag tone-accent narrowing" title={data?.path.join(" › ")}>
      <span className="clip">
        {words} {data ? shortName(data) : "one asset"}
      </span>
      <CloseButton
        size="xs"
        aria-label="Show all changes"
        onClick={() => change({ ...AFRESH, asset: null })}
      />
    </span>
  );
}

function Lists(asked: Asked) {
  const [params, change] = useUrlState();
  const section = SECTION_NAMES.find((name) => name === params.get("section"));
  const page = (section && idsOf(params.getAll("page"))[0]) || 1;
  const query = { ...asked, limit: PAGE, offset: (page - 1) * PAGE };
  const reply = useQuery({
    queryKey: ["diff", query],
    queryFn: ({ signal }) => unwrap(api.GET("/api/v1/diff/", { params: { query }, signal })),
    refetchOnWindowFocus: false,
  });
  const kept: Record<string, string> = asked.asset ? { asset: String(asked.asset) } : {};
  return (
    <div className="page">
      <Loaded query={reply}>
        {(diff) =>
          section ? (
            <>
              <Link to={diffUrl(asked, kept)}>All sections</Link>
              <DiffView diff={diff} sections={[section]} wholeAt={null} />
              <Pagination
                total={Math.ceil(total(diff.counts[section]) / PAGE)}
                value={page}
                onChange={(page) => change({ page: String(page) })}
                withControls={false}
              />
            </>
          ) : (
            <DiffView diff={diff} wholeAt={(section) => diffUrl(asked, { ...kept, section })} />
          )
        }
      </Loaded>
    </div>
  );
}
