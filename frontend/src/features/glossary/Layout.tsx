import "./glossary.css";
import { IconArrowsExchange, IconBulb, IconChecklist, IconHistory } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { NavLink } from "react-router";
import type { components } from "@/api/schema";
import { useIsAdmin, useIsSteward } from "@/features/account/session";
import { look } from "@/features/assets/icons";
import { number } from "@/ui/format";
import { useGlossary } from "./queries";

// The sidebar is chosen before any answer has come. The type holds this to the server's value.
const FIRST_CONCEPT: components["schemas"]["Glossary"]["first_concept"] = 1e9;

export const isConcept = (id: number) => id > FIRST_CONCEPT;

export const isInGlossary = (pathname: string) =>
  pathname.startsWith("/glossary") || isConcept(Number(pathname.match(/^\/assets\/(\d+)/)?.[1]));

export function GlossaryNav({ children }: { children: ReactNode }) {
  const { counts = {}, open_drafts } = useGlossary().data ?? {};
  const [isSteward, isAdmin] = [useIsSteward(), useIsAdmin()];
  const of = (type: string) => ({ icon: look({ type }).icon, count: counts[type] });
  const pages = [
    { to: "", label: "Terms", ...of("term") },
    {
      to: "/policies",
      label: "Policies and rules",
      ...of("policy"),
      count: (counts.policy ?? 0) + (counts.rule ?? 0),
    },
    { to: "/stewards", label: "Stewards", ...of("steward") },
    { to: "/processes", label: "Processes", ...of("business_process") },
    { to: "/labels", label: "Labels", ...of("label") },
    isSteward && { to: "/suggestions", label: "Suggestions", icon: IconBulb, count: 0 },
    { to: "/review", label: "Review", icon: IconChecklist, count: open_drafts },
    { to: "/changes", label: "Recent changes", icon: IconHistory, count: 0 },
    { to: "/exchange", label: "Import and export", icon: IconArrowsExchange, count: 0 },
    isAdmin && { to: "/attributes", label: "Attributes", ...of("attribute") },
  ].filter((page) => page !== false);
  return (
    <nav className="tree glossary-nav" aria-label="Glossary">
      {pages.map(({ to, label, icon: Glyph, count }) => (
        <NavLink key={to} to={`/glossary${to}`} end={!to} className="row">
          <Glyph size={16} stroke={1.7} aria-hidden />
          <span className="grow">{label}</span>
          {!!count && (
            <span className="muted small" aria-hidden>
              {number(count)}
            </span>
          )}
        </NavLink>
      ))}
      {!!(counts.term || counts.category) && <div className="categories">{children}</div>}
    </nav>
  );
}
