/** The expander for each kind of object that leads to more. */
import type { Document } from '../../input/documents.js';
import { expandingKindOf, type ExpandingKind } from '../../input/expanding-kinds.js';
import type { Expander } from '../destination.js';
import { argoApplication } from './argo-application.js';
import { argoApplicationSet } from './argo-application-set.js';
import { fluxKustomization } from './flux-kustomization.js';
import { fluxRelease } from './flux-release.js';
import { k3sChart } from './k3s-chart.js';

const EXPANDERS: Record<ExpandingKind, Expander> = {
  Kustomization: fluxKustomization,
  HelmRelease: fluxRelease,
  Application: argoApplication,
  ApplicationSet: argoApplicationSet,
  HelmChart: k3sChart,
  HelmChartConfig: k3sChart,
};

export function expanderOf({ value }: Document): Expander | undefined {
  const kind = expandingKindOf(value);
  return kind && EXPANDERS[kind];
}
