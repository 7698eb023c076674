import { Button, Modal, NativeSelect, TextInput } from "@mantine/core";
import { IconKey, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { api, queryClient, unwrap } from "@/api/client";
import { byId, usePaged } from "@/api/queries";
import type { Role, Token } from "@/api/types";
import { Form } from "@/ui/Form";
import { humanise, moment } from "@/ui/format";
import { Section, Table, Tag } from "@/ui/parts";
import { Secret } from "@/ui/Secret";
import { Empty, PagedList } from "@/ui/states";
import { ROLES } from "./roles";
import { useRole } from "./session";

const LIFETIMES = [
  { value: "7", label: "7 days" },
  { value: "30", label: "30 days" },
  { value: "90", label: "90 days" },
  { value: "365", label: "1 year" },
  { value: "730", label: "2 years" },
];
const SOON = 14 * 24 * 3600 * 1000;

const refresh = () => queryClient.invalidateQueries({ queryKey: ["tokens"] });
const nameOf = (token: Token) => token.name || `Token ${token.id}`;

export function Tokens({ everyone = false }: { everyone?: boolean }) {
  const [making, setMaking] = useState(false);
  const [secret, setSecret] = useState("");
  const [revoking, setRevoking] = useState<Token>();
  const own = useRole();
  const query = usePaged(["tokens", everyone], (window) =>
    unwrap(api.GET("/api/v1/tokens/", { params: { query: { ...window, everyone } } })),
  );

  async function make(field: (name: string) => string) {
    const body = {
      name: field("name"),
      username: field("username"),
      role: field("role") as Role,
      days: Number(field("days")),
    };
    const made = await unwrap(api.POST("/api/v1/tokens/", { body }));
    setMaking(false);
    setSecret(made.secret);
    await refresh();
  }

  async function revoke(token: Token) {
    await unwrap(api.DELETE("/api/v1/tokens/{id}/", byId(token.id)));
    await refresh();
    setRevoking(undefined);
  }

  const add = (
    <Button variant="default" size="xs" leftSection={<IconPlus size={14} />} onClick={() => setMaking(true)}>
      New token
    </Button>
  );
  const none = (
    <Empty icon={IconKey} title="No tokens">
      A token lets a script call the API.
    </Empty>
  );
  return (
    <Section title="API tokens" action={add}>
      <PagedList query={query} empty={none}>
        {(tokens) => (
          <Table head={["Name", ...(everyone ? ["User"] : []), "Role", "Last used", "Expires", "Access"]}>
            {tokens.map((token) => (
              <tr key={token.id} className="centred">
                <td>
                  <strong>{nameOf(token)}</strong>
                </td>
                {everyone && <td>{token.username}</td>}
                <td>{humanise(token.role)}</td>
                <td className="muted">{token.last_used ? moment(token.last_used) : "Never"}</td>
                <td className="muted">
                  <Expiry token={token} />
                </td>
                <td>
                  <Button
                    variant="default"
                    size="xs"
                    aria-label={`Revoke ${nameOf(token)}`}
                    onClick={() => setRevoking(token)}
                  >
                    Revoke
                  </Button>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </PagedList>
      <Modal opened={making} onClose={() => setMaking(false)} title="New token">
        <Form action="Make the token" send={make}>
          <TextInput
            name="name"
            label="Name"
            placeholder="What it is for"
            required
            maxLength={100}
            autoComplete="off"
            data-autofocus
          />
          {everyone && (
            <TextInput name="username" label="For the user" placeholder="You" autoComplete="off" />
          )}
          <NativeSelect
            name="role"
            label="Role"
            data={ROLES.slice(0, ROLES.findIndex(({ value }) => value === own) + 1)}
          />
          <NativeSelect name="days" label="Expires after" data={LIFETIMES} defaultValue="90" />
        </Form>
      </Modal>
      {secret && (
        <Modal opened onClose={() => setSecret("")} title="Copy the token" size="lg">
          <Secret label="Token" value={secret}>
            It is shown only now. Send it in the header <code>Authorization: Bearer TOKEN</code>.
          </Secret>
        </Modal>
      )}
      {revoking && (
        <Modal opened onClose={() => setRevoking(undefined)} title={`Revoke ${nameOf(revoking)}?`}>
          <Form action="Revoke it" send={() => revoke(revoking)}>
            <p className="muted">Whatever uses this token stops working at once. This cannot be undone.</p>
          </Form>
        </Modal>
      )}
    </Section>
  );
}

function Expiry({ token }: { token: Token }) {
  const day = new Date(token.expires).toLocaleDateString(undefined, { dateStyle: "medium" });
  if (token.expired) return <Tag tone="bad">Expired {day}</Tag>;
  return Date.parse(token.expires) - Date.now() < SOON ? <Tag tone="warn">{day}</Tag> : day;
}
