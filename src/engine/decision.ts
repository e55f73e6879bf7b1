/** What goes into an evaluation, and what comes out. */
import type { Resource, Rule, Term } from '../language/program.js';
import type { Json, JsonObject } from '../values/json.js';
import type { Frame, Need } from './frame.js';
import type { Neighbours } from './neighbours.js';

export interface Input {
  /** A whole resource. */
  config: unknown;
  /** What it is, if that is known already. */
  resource?: Resource;
  /** The bare spec from the applied record; undefined on a new cluster. */
  applied?: unknown;
  /** `applied` is an earlier config as it was written, and no record, so added rules fill it too. */
  written?: boolean;
  /** Of a guarded object, in place of `applied`: the whole object, as the cluster has it stored. */
  stored?: unknown;
  /** `config` is being removed, so only the rules on removal are judged. */
  removed?: boolean;
  /** The cluster's objects, with the change and before it. Without them, the object is alone. */
  neighbours?: { now: Neighbours; before: Neighbours };
  facts?: Record<string, unknown>;
  /** The ids of the `freeze` and `guard` rules that only warn this time. */
  waive?: readonly string[];
  /** Skips `freeze` and `guard`. `carry` still reads `applied`. */
  force?: boolean;
  /** The config is a fragment: a missing required field skips the rules that read it, and rejects nothing. */
  partial?: boolean;
  /** Facts that were measured before this change was made, which `fresh(…)` does not accept. */
  stale?: readonly string[];
}

export interface Finding {
  severity: 'error' | 'warning' | 'note';
  rule: string;
  path: string;
  /** Complete by itself: it ends with `reason`, if there is one. */
  message: string;
  /** The rule's `because`. */
  reason?: string;
  help?: string;
  source: { file: string; line: number };
  /** Whether it judges the change, and not the config by itself. Forcing skips these. */
  change?: boolean;
  /** Whether it is a warning only because its rule was waived. */
  waived?: boolean;
  /** Whether the baseline has this fault too. */
  standing?: boolean;
  /** The field's value in the expressed config, and in the applied record. */
  value?: Json;
  previous?: Json;
}

export interface Origin {
  from: 'user' | 'default' | 'carried' | 'normalized';
  rule?: string;
}

export interface Decision {
  verdict: 'accepted' | 'rejected';
  findings: Finding[];
  /** The bare spec, with every default explicit. */
  expressed: JsonObject;
  /** The name under which the rules know the config's kind. */
  resource: string;
  /** By path, each value that a rule wrote. Every other value is the user's. */
  origins: Record<string, Origin>;
  /** Facts that were assumed. The operator changes nothing until it has measured them. */
  needs: Need[];
  /** The facts as they were read, which templates use too. */
  facts: JsonObject;
}

export type Outcome =
  /** `excused` is a failure that the applied record shares; `waiting` rests on an assumed fact. */
  | { status: 'held' | 'failed' | 'excused' | 'waiting' | 'errored' }
  /** For fills: it wrote the field, or had no need to. */
  | { status: 'filled' | 'idle' }
  | { status: 'skipped'; because: 'when'; condition: Term; ofApplied: boolean }
  | { status: 'skipped'; because: 'bad input' | 'new cluster' | 'forced' | 'unchanged' | 'no parent' };

/** Told of each rule's outcome, once for each item of an `each`. Terms can be run in the frame until it returns. */
export type Observer = (rule: Rule, outcome: Outcome, frame: Frame) => void;

/** A finding's message without its reason. */
export const headline = ({ message, reason }: Finding): string =>
  reason ? message.slice(0, -reason.length - 2) : message;

/** Where a value of the expressed config came from. */
export function originOf({ origins }: Pick<Decision, 'origins'>, path: string): Origin {
  for (
    let prefix = path;
    prefix;
    prefix = prefix.slice(0, Math.max(0, prefix.lastIndexOf('.'), prefix.lastIndexOf('[')))
  ) {
    if (Object.hasOwn(origins, prefix)) return origins[prefix]!;
  }
  return { from: 'user' };
}
