import "./glossary.css";
import { IconArrowsExchange, IconBulb, IconChecklist, IconHistory } from "@tabler/icons-react";
import { NavLink, Outlet } from "react-router";
import { useIsAdmin, useIsSteward } from "@/features/account/session";
import { look } from "@/features/assets/icons";
import { number } from "@/ui/format";
import { useGlossary } from "./queries";

export function GlossaryLayout() {
  return (
    <div className="browse">
      <GlossaryNav />
      <div className="grow">
        <Outlet />
      </div>
    </div>
  );
}

export function GlossaryNav() {
  const { counts = {}, open_drafts } = useGlossary().data ?? {};
  const [isSteward, isAdmin] = [useIsSteward(), useIsAdmin()];
  const of = (type: string) => ({ icon: look({ type }).icon, count: counts[type] });
  const pages = [
    { to: "", label: "Terms", ...of("term") },
    { to: "/policies", label: "Policies and rules", ...of("policy") },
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
    </nav>
  );
}
