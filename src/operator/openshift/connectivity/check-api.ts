/** The PodNetworkConnectivityCheck API. */
import type { Condition } from '../../../kube/conditions.js';
import type { KubeObject } from '../../../kube/objects.js';

export const CHECK = { apiVersion: 'controlplane.operator.openshift.io/v1alpha1', kind: 'PodNetworkConnectivityCheck' };

export interface LogEntry {
  time: string;
  success: boolean;
  reason: 'DNSResolve' | 'DNSError' | 'TCPConnect' | 'TCPConnectError';
  message: string;
  /** A Go duration. */
  latency: string;
}

export interface Outage {
  start: string;
  end?: string | null;
  message: string;
  startLogs?: LogEntry[];
  endLogs?: LogEntry[];
}

/** Every list is newest first. */
export interface CheckStatus {
  successes?: LogEntry[];
  failures?: LogEntry[];
  outages?: Outage[];
  conditions?: Condition[];
}

export interface ConnectivityCheck extends KubeObject {
  spec?: { sourcePod?: string; targetEndpoint?: string; tlsClientCert?: { name?: string } };
  status?: CheckStatus;
}
