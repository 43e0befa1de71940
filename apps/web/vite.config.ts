import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

/**
 * Core keeps each schema beside its constants, and the page needs only the constants. Declaring that building
 * a schema has no effect lets zod drop out. If it creeps back, its probe for `eval` breaks the hub's content
 * security policy, which fails the browser tests.
 */
const SCHEMA_BUILDERS = ['z', 'countSchema', 'nameSchema'];

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: '../../dist/web',
    // The folder is outside this package, where Vite would otherwise leave old chunks behind.
    emptyOutDir: true,
    rolldownOptions: { treeshake: { manualPureFunctions: SCHEMA_BUILDERS } },
  },
});
