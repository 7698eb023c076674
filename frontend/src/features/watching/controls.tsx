import "./watching.css";
import { ActionIcon, Button } from "@mantine/core";
import { IconBell, IconBellCheck, IconBellPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { AS_OF } from "@/api/asOf";
import { api, unwrap } from "@/api/client";
import { byId } from "@/api/queries";
import { useSetWatching, useUnread } from "./queries";

export function Bell() {
  const unread = useUnread().data?.unread ?? 0;
  return (
    <ActionIcon
      component={Link}
      to="/notices"
      className="bell"
      variant="subtle"
      color="gray"
      aria-label={unread ? `Notices, ${unread} unread` : "Notices"}
    >
      <IconBell size={17} />
      {unread > 0 && <span className="bell-count">{unread > 99 ? "99+" : unread}</span>}
    </ActionIcon>
  );
}

export function WatchButton({ id }: { id: number }) {
  const { data } = useQuery({
    queryKey: ["watches", id],
    queryFn: () => unwrap(api.GET("/api/v1/watches/{id}/", byId(id))),
    enabled: !AS_OF,
  });
  const change = useSetWatching(id);
  if (AS_OF) return null;
  const watching = data?.watching ?? false;
  const Glyph = watching ? IconBellCheck : IconBellPlus;
  return (
    <Button
      variant="default"
      title={change.error?.message ?? "Get a notice when this, or anything upstream of it, changes"}
      leftSection={<Glyph size={16} color={watching ? "var(--accent)" : undefined} aria-hidden />}
      aria-pressed={watching}
      loading={change.isPending}
      onClick={() => change.mutate(!watching)}
    >
      {change.isError ? "Failed. Try again" : watching ? "Watching" : "Watch"}
    </Button>
  );
}
