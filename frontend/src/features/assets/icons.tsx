import {
  type Icon,
  IconAdjustmentsHorizontal,
  IconArrowMerge,
  IconArrowNarrowRight,
  IconArrowsJoin,
  IconArrowsSort,
  IconBolt,
  IconBox,
  IconBriefcase,
  IconCirclesRelation,
  IconCode,
  IconColumns3,
  IconCopy,
  IconCopyOff,
  IconCpu,
  IconDatabase,
  IconDelta,
  IconEye,
  IconEyeTable,
  IconFileCode,
  IconFileDatabase,
  IconFileSettings,
  IconFileText,
  IconFilter,
  IconFolder,
  IconFolders,
  IconLink,
  IconListSearch,
  IconMathFunction,
  IconPackage,
  IconPencil,
  IconPercentage,
  IconPlayerPlay,
  IconPlugConnected,
  IconPuzzle,
  IconRotateClockwise,
  IconRoute,
  IconSchema,
  IconServer,
  IconSparkles,
  IconSum,
  IconTable,
  IconTableImport,
  IconTemplate,
  IconVariable,
} from "@tabler/icons-react";
import { Tile, type Tone } from "@/ui/parts";

const TYPES: Record<string, [Icon, Tone]> = {
  database: [IconDatabase, "accent"],
  schema: [IconSchema, "accent"],
  table: [IconTable, "accent"],
  view: [IconEye, "accent"],
  column: [IconColumns3, "accent"],
  synonym: [IconLink, "accent"],
  database_link: [IconPlugConnected, "accent"],
  package: [IconPackage, "process"],
  procedure: [IconCode, "process"],
  collection: [IconFolders, "process"],
  script: [IconFileCode, "process"],
  parameter_file: [IconFileSettings, "plain"],
  host: [IconServer, "good"],
  file: [IconFileText, "good"],
  field: [IconColumns3, "good"],
  engine: [IconCpu, "process"],
  project: [IconBriefcase, "process"],
  folder: [IconFolder, "plain"],
  job: [IconRoute, "process"],
  stage: [IconPuzzle, "process"],
  link: [IconArrowNarrowRight, "process"],
  stage_column: [IconColumns3, "process"],
  variable: [IconVariable, "process"],
  parameter_set: [IconAdjustmentsHorizontal, "plain"],
  table_definition: [IconTemplate, "plain"],
  definition_column: [IconColumns3, "plain"],
};

const KINDS: Record<string, Icon> = {
  database: IconDatabase,
  file: IconFileText,
  dataset: IconFileDatabase,
  hashed: IconFileDatabase,
  transformer: IconMathFunction,
  join: IconCirclesRelation,
  lookup: IconListSearch,
  merge: IconArrowMerge,
  funnel: IconArrowsJoin,
  aggregator: IconSum,
  filter: IconFilter,
  sort: IconArrowsSort,
  copy: IconCopy,
  dedupe: IconCopyOff,
  change_capture: IconDelta,
  generator: IconSparkles,
  modify: IconPencil,
  sample: IconPercentage,
  pivot: IconRotateClockwise,
  container: IconBox,
  activity: IconPlayerPlay,
  function: IconMathFunction,
  trigger: IconBolt,
  "materialized view": IconEyeTable,
  "external table": IconTableImport,
};

export type Sort = { type: string; kind?: string };

export function look({ type, kind = "" }: Sort): { icon: Icon; tone: Tone } {
  const [icon, tone] = TYPES[type] ?? [IconBox, "plain"];
  return { icon: KINDS[kind] ?? icon, tone };
}

export function AssetIcon({ asset }: { asset: Sort }) {
  const { icon: Glyph, tone } = look(asset);
  return <Glyph size={15} stroke={1.8} className={`toned tone-${tone}`} aria-hidden />;
}

export function AssetTile({ asset, size }: { asset: Sort; size: number }) {
  return <Tile {...look(asset)} size={size} />;
}
