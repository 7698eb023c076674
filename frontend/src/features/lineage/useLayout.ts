import ELK from "elkjs/lib/elk-api";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";
import { useEffect, useState } from "react";
import type { Graph } from "./graph";
import { type Layout, layOut } from "./layout";

const FONT = "'Inter Variable'";
const pen = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

function textWidth(text: string, font: string) {
  pen.font = `${font} ${FONT}`;
  return pen.measureText(text).width;
}

/** Lays the graph out in a worker, which is stopped as soon as its answer is not wanted. */
export function useLayout(graph: Graph) {
  const [result, setResult] = useState<{ graph: Graph; data?: Layout; error?: Error }>();
  useEffect(() => {
    const elk = new ELK({
      workerFactory() {
        const worker = new Worker(workerUrl);
        worker.onerror = () =>
          setResult({ graph, error: new Error("The code that draws the picture did not load.") });
        return worker;
      },
    });
    document.fonts
      .load(`13px ${FONT}`)
      .then(() => layOut(graph, elk, textWidth))
      .then(
        (data) => setResult({ graph, data }),
        () =>
          setResult({
            graph,
            error: new Error("The picture could not be drawn. The text view lists every step."),
          }),
      );
    return () => elk.terminateWorker();
  }, [graph]);
  const current = result?.graph === graph ? result : undefined;
  return { data: current?.data, error: current?.error ?? null, refetch: () => location.reload() };
}
