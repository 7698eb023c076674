import { lazy } from "react";
import type { RouteObject } from "react-router";
import { DraftPage } from "@/features/review/DraftPage";
import { ChangesPage } from "@/features/review/History";
import { ReviewPage } from "@/features/review/ReviewPage";
import { SuggestionsPage } from "@/features/suggestions/Suggestions";
import { LISTS } from "./concepts";
import { ListPage, TermsPage } from "./lists";

const ExchangePage = lazy(() => import("./exchange/ExchangePage"));

/** Under /glossary. Layout.tsx links to them. */
export const GLOSSARY_ROUTES: RouteObject[] = [
  { index: true, Component: TermsPage },
  ...LISTS.map((list) => ({ path: list.path, element: <ListPage {...list} /> })),
  { path: "review", Component: ReviewPage },
  { path: "review/:id", Component: DraftPage },
  { path: "changes", Component: ChangesPage },

  { path: "suggestions", Component: SuggestionsPage },

  { path: "exchange", Component: ExchangePage },
];
