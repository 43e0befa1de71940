import { TestRunner, type SerializedConfig } from 'vitest';

/** Makes tests concurrent unless they say otherwise. Vitest's own `sequence.concurrent` cannot differ by project. */
export default class ConcurrentRunner extends TestRunner {
  constructor(config: SerializedConfig) {
    super({ ...config, sequence: { ...config.sequence, concurrent: true } });
  }
}
