import { layOut, type Plan } from "./plan";

self.onmessage = ({ data }: MessageEvent<Plan>) => self.postMessage(layOut(data));
