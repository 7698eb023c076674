import type { components } from "./schema";

type Schemas = components["schemas"];

export type Asset = Schemas["Asset"];
export type AssetDetail = Schemas["AssetDetail"];
export type AssetType = Schemas["AssetType"];
export type Canvas = Schemas["Canvas"];
export type Connection = Schemas["Connection"];
export type Coverage = Schemas["Coverage"];
export type Crumb = Schemas["Crumb"];
export type DerivedValue = Schemas["DerivedValue"];
export type Edge = Schemas["Edge"];
export type Evidence = Schemas["Evidence"];
export type Fix = Schemas["FixRequest"];
export type Gap = Schemas["Gap"];
export type GapGroup = Schemas["GapGroup"];
export type Import = Schemas["Import"];
export type ImportItem = Schemas["Item"];
export type ImportOptions = Schemas["Options"];
export type Lineage = Schemas["Lineage"];
export type LineageOverview = Schemas["LineageOverview"];
export type ListedAsset = Schemas["ListedAsset"];
export type Picture = Schemas["Picture"];
export type ManualLink = Schemas["ManualLink"];
export type Reached = Schemas["Reached"];
export type Run = Schemas["Run"];
export type StageLink = Schemas["StageLink"];
export type StoredFix = Schemas["StoredFix"];
export type Use = Schemas["Use"];
export type User = Schemas["User"];

export type Basis = Edge["basis"];
export type Certainty = Edge["certainty"];
export type Direction = Lineage["direction"];
export type Level = Lineage["level"];
export type Part = AssetType["part"];
export type Role = NonNullable<User["role"]>;

export type Affected = Schemas["Affected"];
export type Derivation = Schemas["Derivation"];
export type DropAnswer = Schemas["DropAnswer"];
export type Dropping = Schemas["Dropping"];
export type Impact = Schemas["Impact"];
export type Supply = Schemas["Supply"];

export type Change = Schemas["Change"];
export type ConceptType = Schemas["ConceptTypeEnum"];
export type Conflict = Schemas["Conflict"];
export type Draft = Schemas["Draft"];
export type DraftDetail = Schemas["DraftDetail"];
export type Edit = Schemas["Edit"];
export type Field = Schemas["Field"];
export type ListedConcept = Schemas["ListedConcept"];
export type NewEdit = Schemas["NewEditRequest"];
export type Notes = Schemas["Notes"];
export type Submitted = Schemas["Submitted"];
export type Value = Schemas["Value"];
