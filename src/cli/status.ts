/** What `netrule status` reads of a cluster, and how it shows it. */
import { Cluster, judgeCluster } from '../change/cluster.js';
import { errorsOf, type Judgement } from '../change/judge.js';
import { findPlan } from '../change/route-plan.js';
import { findUndo } from '../change/undo.js';
import type { Rules } from '../engine/rules.js';
import type { KubeClient } from '../kube/client.js';
import { type Condition, isTrue } from '../kube/conditions.js';
import { unlessUnserved } from '../kube/errors.js';
import { TRAFFIC_FAILING } from '../operator/changes/outage-reporter.js';
import { type Profile, PROFILES } from '../operator/manage/profiles.js';
import type { WithStatus } from '../operator/manage/status/health-conditions.js';
import { singletonRef } from '../operator/manage/stored.js';
import { isActive, PAUSED, type Progress, readProgress } from '../operator/rollout/progress.js';
import type { Installation } from '../operator/runtime/installation.js';
import type { Paint } from '../report/snippet.js';
import { describeFinding, kubectlName, listSome, MOST_LISTED } from '../report/summary.js';
import { printable } from '../values/display.js';
import { type AdmissionStatus, describeAdmission, isAdmissionFailing, readAdmission } from './admission-status.js';
import { readState } from './cluster.js';
import { drawGuarded, type GuardedFinding, guardedFindings } from './guarded-status.js';
import { drawTraffic, earnedState, readTrafficStatus, type TrafficStatus } from './traffic-status.js';

interface ResourceStatus {
  resource: string;
  conditions: Condition[];
  /** Whether the operator has not yet reported on the latest edit. */
  unseen: boolean;
  refused?: { findings: string[]; undo: string[]; hasRoute: boolean };
  paused: boolean;
  rollout?: Pick<Progress, 'state' | 'failure'> & {
    step: number;
    steps: number;
    title?: string;
    nodes: { name: string; stage: string; why?: string }[];
    skipped: string[];
  };
}

export interface ClusterStatus {
  state: 'healthy' | 'progressing' | 'failing' | 'unknown' | 'unchecked';
  resources: ResourceStatus[];
  guarded: GuardedFinding[];
  guardedObjects: number;
  admission: AdmissionStatus;
  traffic: TrafficStatus;
  /** What the user may not read. */
  forbidden: string[];
}

export async function readStatus(client: KubeClient, installation: Installation): Promise<ClusterStatus> {
  const [{ rules, state: stored, forbidden }, admission, traffic] = await Promise.all([
    readState(client, installation),
    readAdmission(client, 'default'),
    readTrafficStatus(client, installation),
  ]);
  const judgements = judgeCluster(new Cluster(rules, stored));
  const resources: ResourceStatus[] = [];
  for (const profile of PROFILES) {
    const judgement = judgements.find(({ target }) => target.resource.name === profile.resource);
    if (judgement) resources.push(await statusOf(client, installation, profile, rules, judgement));
  }
  const others = judgements.filter(({ target }) => target.resource.guarded);
  const guarded = guardedFindings(rules, others);
  const isFailing = ({ conditions, refused }: ResourceStatus) =>
    refused !== undefined || isTrue(conditions, 'Degraded');
  const isBusy = ({ conditions, unseen }: ResourceStatus) => unseen || isTrue(conditions, 'Progressing');
  const earned = earnedState(traffic);
  const failing =
    earned === 'failing' ||
    isAdmissionFailing(admission) ||
    resources.some(isFailing) ||
    guarded.some(({ severity }) => severity === 'error');
  const state = failing
    ? 'failing'
    : resources.some(isBusy)
      ? 'progressing'
      : forbidden.length > 0
        ? 'unknown'
        : earned;
  return { state, resources, guarded, guardedObjects: others.length, admission, traffic, forbidden };
}

async function statusOf(
  client: KubeClient,
  { namespace }: Installation,
  profile: Profile,
  rules: Rules,
  judgement: Judgement,
): Promise<ResourceStatus> {
  const { resource } = judgement.target;
  const object = await unlessUnserved(client.get<WithStatus>(singletonRef(resource)));
  const document = await readProgress(client, namespace, profile.name);
  const { content } = document;
  const progress = content?.owner === object?.metadata.uid && content?.state !== 'done' ? content : undefined;
  const { conditions = [], observedGeneration = object?.metadata.generation } = object?.status ?? {};
  // While a rollout follows a route to this config, it is not reported as an unsafe change.
  const errors = errorsOf(judgement.decision).filter(({ change }) => !(change && progress && !progress.plain));
  return {
    resource: kubectlName(resource),
    conditions,
    unseen: conditions.length === 0 || observedGeneration !== object?.metadata.generation,
    refused:
      errors.length === 0
        ? undefined
        : {
            findings: errors.map((finding) => describeFinding(judgement, finding)),
            undo: findUndo(rules, judgement)?.commands.map(({ command }) => command) ?? [],
            hasRoute: findPlan(rules, judgement).status === 'found',
          },
    paused: PAUSED in document.annotations,
    rollout: progress && {
      state: progress.state,
      failure: progress.failure,
      step: progress.finished + Number(isActive(progress)),
      steps: progress.finished + progress.steps.length,
      title: progress.steps[0]?.title,
      nodes: progress.walk?.batch.map(({ name, stage, why }) => ({ name, stage, why })) ?? [],
      skipped: progress.walk?.skipped ?? [],
    },
  };
}

const indented = (text: string, by: string) => text.split('\n').map((line) => `${by}${printable(line)}`);

function drawResource(
  { resource, conditions, unseen, refused, paused, rollout }: ResourceStatus,
  paint: Paint,
): string[] {
  const lines = [
    `${paint('strong', resource)}  ${printable(conditions.map(({ type, status }) => `${type}=${status}`).join('  '))}`,
  ];
  if (unseen) lines.push('  the operator has not reported on the latest edit; see whether its pod runs');
  const said = new Set(refused?.findings);
  for (const { type, reason, message = '' } of conditions.filter(
    (each) => each.message && each.type !== 'Upgradeable' && each.reason !== TRAFFIC_FAILING,
  )) {
    const news = message.split('\n').filter((line) => !said.has(line));
    if (news.length > 0) lines.push(printable(`  ${type} (${reason}):`), ...indented(listSome(news), '    '));
  }
  if (rollout?.skipped.length)
    lines.push(printable(`  down, and left out: ${rollout.skipped.slice(0, MOST_LISTED).join(', ')}`));
  if (paused) lines.push('  staged rollouts are paused; netrule resume lets them go on');
  if (!refused) return lines;
  return [
    ...lines,
    `  ${paint('error', 'The latest edit is refused.')} The last applied config stays in force.`,
    ...indented(listSome(refused.findings), '    '),
    ...refused.undo.map((command) => `    undo: ${command}`),
    ...(refused.hasRoute
      ? ['    or get there safely: netrule plan --cluster, or annotate it with netrule.io/rollout=staged']
      : []),
  ];
}

export function drawStatus(
  { state, resources, guarded, guardedObjects, admission, traffic, forbidden }: ClusterStatus,
  paint: Paint,
): string {
  const unread = forbidden.length > 0 ? [`  not judged, since you may not read them: ${forbidden.join(', ')}`] : [];
  return [
    ...resources.map((each) => drawResource(each, paint)),
    [...drawGuarded(guarded, guardedObjects, paint), ...unread],
    describeAdmission(admission),
    drawTraffic(traffic, paint),
    [
      state === 'unchecked'
        ? 'no fault found, but traffic is not being checked'
        : paint(state === 'failing' ? 'error' : 'good', state),
    ],
  ]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
