/** What the log follows of a node: its labels, its reboots and its versions. */
import pick from 'lodash/pick.js';
import type { KubeObject } from '../../kube/objects.js';
import { getPath, type JsonObject } from '../../values/json.js';
import { subjectOf, type Version } from './change-log.js';
import type { Happening, Source } from './comparer.js';
import { differences, shown } from './object-changes.js';

const NODE = { apiVersion: 'v1', kind: 'Node' };
const FOLLOWED = ['bootID', 'kubeletVersion', 'containerRuntimeVersion', 'kernelVersion', 'osImage'];

interface FollowedNode {
  name: string;
  /** Made once, since every pass looks each node up by it. */
  subject: string;
  version: Version;
}

export const NODES = {
  ...NODE,
  transform: (node: KubeObject): FollowedNode => ({
    name: node.metadata.name,
    subject: subjectOf({ kind: NODE.kind, name: node.metadata.name }),
    version: {
      labels: node.metadata.labels ?? {},
      fields: pick(getPath(node, ['status', 'nodeInfo']) as JsonObject, FOLLOWED),
    },
  }),
};

function compare({ name, version: now }: FollowedNode, was: Version): Happening[] {
  const happenings: Happening[] = [];
  const reported = differences(was.fields, now.fields, ['status', 'nodeInfo']).filter(({ from }) => from);
  const versions = reported.filter(({ path }) => path.at(-1) !== 'bootID');
  if (reported.length > 0)
    happenings.push({ action: versions.length < reported.length ? 'rebooted' : 'edited', fields: shown(versions) });

  const labels = differences(was.labels, now.labels, ['metadata', 'labels']);
  // A label holds nothing that a shell would read.
  const words = labels.map(({ path, from }) => `${path.at(-1)}${from === undefined ? '-' : `=${from as string}`}`);
  const undo = `kubectl label node ${name} --overwrite ${words.join(' ')}`;
  if (labels.length > 0)
    happenings.push({ action: 'edited', fields: shown(labels), paths: labels.map(({ path }) => path), undo });
  return happenings;
}

export const nodeSource = (nodes: FollowedNode[]): Source<FollowedNode> => ({
  name: 'nodes',
  items: new Map(nodes.map((node) => [node.subject, node])),
  versionOf: ({ version }) => version,
  refOf: ({ name }) => ({ ...NODE, name }),
  compare,
});
