import "./account.css";
import type { ReactNode } from "react";
import { Brand } from "@/ui/Brand";
import { useTitle } from "@/ui/hooks";

/** The frame of the pages that are open to someone who is not signed in. */
export function Door({ title, children }: { title: string; children: ReactNode }) {
  useTitle(title);
  return (
    <main className="door">
      <div className="brand">
        <Brand />
      </div>
      <div className="card stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
