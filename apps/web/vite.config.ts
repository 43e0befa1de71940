import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  // Relative to the page's <base>, which the hub sets to its base path.
  base: './',
  plugins: [react()],
  build: {
    outDir: '../../dist/web',
    // The folder is outside this package, where Vite would otherwise leave old chunks behind.
    emptyOutDir: true,
    // The first script's target is 300 KB once gzipped, which is about this much.
    chunkSizeWarningLimit: 850,
  },
});
