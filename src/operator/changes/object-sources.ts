/** The managed and guarded objects, as the log follows them. */
import uniq from 'lodash/uniq.js';
import { type Cluster, judgeCluster } from '../../change/cluster.js';
import { isJudged, type KnownObject, metadataOf } from '../../change/identity.js';
import { outcomeOf } from '../../change/judge.js';
import { nameOf } from '../../engine/resources.js';
import { keyOf, type KubeObject, type Ref, refOf } from '../../kube/objects.js';
import { equal } from '../../values/edits.js';
import { PROFILES } from '../manage/profiles.js';
import { sourcesOf } from '../manage/stored.js';
import { type Entry, subjectOf } from './change-log.js';
import type { Source } from './comparer.js';
import { editOf, restored, versionOf } from './object-changes.js';

const MOST_RULES = 5;

const refTo = ({ value }: KnownObject): Ref => refOf(value as unknown as KubeObject);

/** A guarded object is judged as a change to the cluster that it found. A managed one has its record for that. */
function objectionsTo(object: KnownObject, cluster: Cluster, earlier: Cluster): Pick<Entry, 'rules' | 'refused'> {
  const { name, guarded } = object.resource;
  const judgements = guarded
    ? judgeCluster(earlier.listed.has(name) ? earlier : cluster, { objects: [object] })
    : cluster.managed.judgements.filter(({ target, sources }) =>
        [target, ...sources].some(({ resource }) => resource.name === name),
      );
  const findings = judgements.flatMap(({ decision }) => decision.findings);
  const news = findings.filter(({ severity, standing }) => severity !== 'note' && !standing);
  return {
    rules: news.length > 0 ? uniq(news.map(({ rule }) => rule)).slice(0, MOST_RULES) : undefined,
    refused: (!guarded && judgements.some((judgement) => outcomeOf(judgement) === 'refused')) || undefined,
  };
}

/** `earlier` is the cluster when the log last looked. */
export function objectSources(cluster: Cluster, earlier: Cluster): Source<KnownObject>[] {
  const { rules } = cluster;
  const managed = PROFILES.flatMap(({ resource }) => [rules.resource(resource)!, ...sourcesOf(rules, resource)]);
  const guarded = rules.program.resources.filter((each) => isJudged(each) && cluster.listed.has(each.name));
  return [...managed, ...guarded].map((resource) => {
    const kind = resource.guarded ? resource.kind : nameOf(rules, resource);
    const objects = (cluster.byResource.get(resource) ?? []).filter((object) => metadataOf(object).uid);
    return {
      name: resource.name,
      items: new Map(objects.map((object) => [subjectOf({ kind, name: keyOf(refTo(object)) }), object])),
      versionOf,
      refOf: refTo,
      compare(now, version, was) {
        // New rules see other fields of the same object, which is no edit.
        if (was ? was.resource !== resource : equal(version, versionOf(now))) return [];
        const edit = editOf(rules, now, was ?? restored(now, version), was !== undefined);
        return edit ? [{ action: 'edited', ...edit, ...objectionsTo(now, cluster, earlier) }] : [];
      },
    };
  });
}
