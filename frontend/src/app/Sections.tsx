import { Menu } from "@mantine/core";
import {
  IconAdjustmentsHorizontal,
  IconChevronDown,
  IconHierarchy2,
  IconLink,
  IconListDetails,
  IconTrashX,
  IconUpload,
  IconUsers,
} from "@tabler/icons-react";
import { Link, useLocation } from "react-router";
import { useIsSteward, useRole } from "@/features/account/session";
import { isInGlossary } from "@/features/glossary/Layout";
import { draftUrl, useGlossary } from "@/features/glossary/queries";
import { number } from "@/ui/format";
import { Tag } from "@/ui/parts";

const TOOLS = [
  { to: "/drop", label: "Can we drop?", icon: IconTrashX },
  { to: "/links", label: "Links", icon: IconLink },
];
const ADMIN = [
  { to: "/imports", label: "Imports", icon: IconUpload },
  { to: "/rules", label: "Rules", icon: IconAdjustmentsHorizontal },
  { to: "/models", label: "Models", icon: IconHierarchy2 },
  { to: "/users", label: "Users", icon: IconUsers },
  { to: "/audit-log", label: "Audit log", icon: IconListDetails },
];

export function Sections() {
  const { pathname } = useLocation();
  const { to_review: waiting = 0, rejected = [] } = useGlossary().data ?? {};
  const [isSteward, isAdmin] = [useIsSteward(), useRole() === "admin"];
  const link = (to: string, active = pathname.startsWith(to)) =>
    ({ to, className: active ? "active" : "", "aria-current": active && "page" }) as const;
  return (
    <nav aria-label="Sections">
      <Link {...link("/browse")}>Browse</Link>
      <Link {...link("/glossary", isInGlossary(pathname))}>Glossary</Link>
      <Link {...link("/gaps")}>Gaps</Link>
      <Link {...link("/history")}>History</Link>
      <Group title="Tools" pages={TOOLS} />
      {isAdmin && <Group title="Admin" pages={ADMIN} />}
      {isSteward && waiting > 0 && (
        <Link {...link("/glossary/review", false)}>
          Drafts <Tag tone="warn">{number(waiting)}</Tag>
        </Link>
      )}
      {isSteward && rejected[0] && (
        <Link {...link(draftUrl(rejected[0]), false)} title="Read why your draft was rejected">
          Rejected <Tag tone="bad">{number(rejected.length)}</Tag>
        </Link>
      )}
    </nav>
  );
}

function Group({ title, pages }: { title: string; pages: typeof TOOLS }) {
  const { pathname } = useLocation();
  const active = pages.some(({ to }) => pathname.startsWith(to));
  return (
    <Menu position="bottom-start" width={190} shadow="md">
      <Menu.Target>
        <button type="button" className={active ? "bare active" : "bare"}>
          {title}
          <IconChevronDown size={13} aria-hidden />
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        {pages.map(({ to, label, icon: Glyph }) => (
          <Menu.Item key={to} component={Link} to={to} leftSection={<Glyph size={15} aria-hidden />}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
