/** The checks that should exist. The rules see one group of nodes at a time, so a join works out only its own. */
import isEqual from 'lodash/isEqual.js';
import type { Decision } from '../../../engine/decision.js';
import { evaluate } from '../../../engine/evaluate.js';
import type { Rules } from '../../../engine/rules.js';
import { keyOf, type KubeObject } from '../../../kube/objects.js';
import { giveWay } from '../../../kube/time.js';
import { type Environment, renderDeploys } from '../../../render/render-deploys.js';
import type { NodeIndex } from './node-index.js';
import { type Survey, withEndpoints } from './survey.js';

export class WantedChecks {
  /** The keys of checks that may differ from what is wanted, until their writer takes them out. */
  readonly unsettled = new Set<string>();
  readonly #checks = new Map<string, { check: KubeObject; group: string | undefined }>();
  /** The keys that each group added. Under `undefined` are those that need no endpoint, such as a Service's. */
  readonly #keys = new Map<string | undefined, string[]>();
  #basis?: { rules: Rules; survey: Survey };

  constructor(
    private readonly index: NodeIndex,
    private readonly env: Environment,
  ) {}

  get(key: string): KubeObject | undefined {
    return this.#checks.get(key)?.check;
  }

  /** Returns a decision that rejects a part of the survey, if there is one. That part is tried again next time. */
  async update(rules: Rules, survey: Survey): Promise<Decision | undefined> {
    if (this.#basis?.rules !== rules || !isEqual(this.#basis.survey, survey)) {
      const rejected = this.#render(rules, survey, undefined);
      if (rejected) return rejected;
      this.index.markAllChanged();
      this.#basis = { rules, survey };
    }
    for (const group of [...this.index.changed]) {
      await giveWay();
      const rejected = this.#render(rules, survey, group);
      if (rejected) return rejected;
      this.index.changed.delete(group);
    }
    return undefined;
  }

  #render(rules: Rules, survey: Survey, group: string | undefined): Decision | undefined {
    const decision = evaluate(rules, { config: withEndpoints(survey, this.index, () => group) });
    if (decision.verdict === 'rejected') return decision;
    const checks = renderDeploys(rules, decision, this.env).map(({ object }) => object);
    for (const key of this.#keys.get(group) ?? []) {
      if (this.#checks.get(key)?.group === group) this.#checks.delete(key);
      this.unsettled.add(key);
    }
    const common = new Set(group === undefined ? [] : this.#keys.get(undefined));
    const keys: string[] = [];
    for (const check of checks) {
      const key = keyOf(check.metadata);
      if (common.has(key)) continue;
      keys.push(key);
      this.#checks.set(key, { check, group });
      this.unsettled.add(key);
    }
    if (keys.length > 0) this.#keys.set(group, keys);
    else this.#keys.delete(group);
    return undefined;
  }
}
