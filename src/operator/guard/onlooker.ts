/** With `--guard-only`: judges a resource that another operator deploys against that operator's record, and only reports. */
import omit from 'lodash/omit.js';
import { errorsOf } from '../../change/judge.js';
import type { KubeObject } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { describeFinding, MOST_LISTED } from '../../report/summary.js';
import { factsOf, observerRules, watchObserved } from '../facts/observed.js';
import { Workloads } from '../facts/workload.js';
import type { AppliedStateStore } from '../manage/applied-state.js';
import { PackKeeper } from '../manage/pack-keeper.js';
import { type Profile, PROFILES } from '../manage/profiles.js';
import { Records } from '../manage/records.js';
import { judgeStored, readStored, singletonRef, sourcesOf, trustedObjects } from '../manage/stored.js';
import { type Controller, DONE } from '../runtime/controller.js';
import { OPERATOR_NAMESPACE } from '../runtime/installation.js';

const KEY = 'cluster';

const generationOf = ({ metadata: { uid, generation } }: KubeObject) => ({ uid, generation });

export function onlookerController(profile: Profile, states: AppliedStateStore): Controller {
  const { builtIn } = states;
  const profiles = PROFILES.filter((each) => each === profile || profile.consults.includes(each.resource));
  const resources = profiles.flatMap(({ resource }) => [builtIn.resource(resource)!, ...sourcesOf(builtIn, resource)]);
  const recordsIn = (env: Record<string, string | undefined>) =>
    profiles.flatMap((each) =>
      Records.refs(builtIn.resource(each.resource)!, each, { namespace: OPERATOR_NAMESPACE, env, release: '' }),
    );
  const verbs = ['get', 'list', 'watch'];
  return {
    name: profile.name,
    rules: [
      ...observerRules(),
      ...resources.map(({ group, plural }) => ({ apiGroups: [group], resources: [plural], verbs })),
      {
        apiGroups: [''],
        resources: ['configmaps'],
        resourceNames: [...new Set(recordsIn({}).map(({ name }) => name))],
        verbs,
      },
    ],
    setup(context) {
      const { client, events, log, metrics } = context;
      const upstream = { ...context, namespace: OPERATOR_NAMESPACE };
      for (const resource of resources) context.watch({ ...singletonRef(resource), transform: generationOf }, KEY);
      for (const ref of recordsIn(context.env))
        context.watch({ ...ref, metadataOnly: true, transform: versionOf }, KEY);
      const observe = watchObserved(upstream, KEY, context.namespace);
      const workloads = new Workloads(context, KEY);
      const packs = new PackKeeper(states);
      const gauge = metrics.gauge('netrule_config_refused', '1 while the config is refused.', ['resource']);
      context.enqueue(KEY);

      return async () => {
        const stored = await readStored(client, builtIn, profile, upstream);
        const { object, records } = stored;
        const observed = {
          ...observe(),
          workloads: await workloads.among(object ? trustedObjects(builtIn, stored) : []),
        };
        const { rules, fault } = await packs.choose(observed.packs, stored);
        if (fault) log.warn({ detail: fault }, 'a rule pack cannot be used');
        const judgement = judgeStored(rules ?? builtIn, stored, factsOf(observed, upstream, client.server));
        const errors = object && rules ? errorsOf(judgement.decision) : [];
        for (const finding of errors.slice(0, MOST_LISTED))
          void events.warning(object!, 'GuardRefused', describeFinding(judgement, finding));
        gauge.set({ resource: profile.resource }, Number(errors.length > 0));
        const { previous: applied, recordRef: record, forced } = records;
        const facts = omit(judgement.known, 'seed');
        states.set(profile.resource, { rules, applied, record, forced, facts, judged: object?.metadata.generation });
        return DONE;
      };
    },
  };
}
