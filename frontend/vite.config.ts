import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../headwater/ui",
    emptyOutDir: true,
    // The default, "assets", is the address of the catalog's own pages.
    assetsDir: "static",
    // The content security policy refuses fonts given as data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
  },
  resolve: {
    alias: { "@": "/src" },
  },
  server: { proxy: { "^/(api|oidc)/": { target: "http://127.0.0.1:8000" } } },
});
