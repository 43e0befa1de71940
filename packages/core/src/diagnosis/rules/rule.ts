import type { Conclusion } from '../../model/finding.ts';
import type { Cause } from '../causes.ts';
import type { Observation } from '../observation.ts';

export type Explanation = Omit<Conclusion, 'certainty' | 'waiting'>;

/** Explains a cause, or leaves it to the next rule. A rule never decides certainty. */
export type Rule = (cause: Cause, observation: Observation) => Explanation | undefined;
