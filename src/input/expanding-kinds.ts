/** The kinds that stand for other objects. A file that holds none of them needs nothing from src/repository. */
import { groupOf } from '../values/api-version.js';

const GROUPS = {
  Kustomization: 'kustomize.toolkit.fluxcd.io',
  HelmRelease: 'helm.toolkit.fluxcd.io',
  Application: 'argoproj.io',
  ApplicationSet: 'argoproj.io',
  HelmChart: 'helm.cattle.io',
  HelmChartConfig: 'helm.cattle.io',
} as const;

export type ExpandingKind = keyof typeof GROUPS;

export function expandingKindOf({
  kind,
  apiVersion,
}: {
  kind?: unknown;
  apiVersion?: unknown;
}): ExpandingKind | undefined {
  const isKnown = typeof apiVersion === 'string' && GROUPS[kind as ExpandingKind] === groupOf(apiVersion);
  return isKnown ? (kind as ExpandingKind) : undefined;
}
