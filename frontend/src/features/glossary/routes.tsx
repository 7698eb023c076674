import type { RouteObject } from "react-router";
import { NotFound } from "@/ui/states";

/** Under /glossary. Layout.tsx links to them. */
export const GLOSSARY_ROUTES: RouteObject[] = [
  { index: true, Component: NotFound },
  { path: "review", Component: NotFound },

  { path: "suggestions", Component: NotFound },

  { path: "exchange", Component: NotFound },
];
