import type { Parameter } from "@/features/assets/attributes";
import { Section, Table, Tag } from "@/ui/parts";

export function Parameters({ parameters }: { parameters: Parameter[] }) {
  return (
    <Section title="Parameters" count={parameters.length}>
      <Table head={["Name", "Type", "Value", "Value from", "Prompt"]}>
        {parameters.map(({ name, type, value, origin, prompt }) => (
          <tr key={name}>
            <td>{name}</td>
            <td className="muted nowrap">{type}</td>
            <td style={{ minWidth: 220 }}>{value == null ? <Tag>No value</Tag> : <code>{value}</code>}</td>
            <td className="muted">{origin}</td>
            <td className="muted">{prompt}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
