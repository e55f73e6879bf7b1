/** helm, and a stand-in for Cilium's chart, which tests cannot fetch. */
import { findProgram } from '../../tools/control-plane/programs.js';

export const HELM = await findProgram('helm');

const TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata: {name: cilium-config}
data:
  enable-ipv6: "false"
  debug: repeated, as some versions of the real chart repeat a key
  debug: {{ .Values.debug | quote }}
  ipam: {{ .Values.ipam.mode | quote }}
  cluster-pool-ipv4-cidr: {{ join " " .Values.ipam.ranges | quote }}
{{- if .Values.token }}{{ fail (printf "the token %s is too short" .Values.token) }}{{ end }}
`;

export const chart = (version: string, mode = 'cluster-pool') => ({
  'Chart.yaml': { apiVersion: 'v2', name: 'cilium', version },
  'values.yaml': { debug: false, ipam: { mode, ranges: ['10.40.0.0/16'] } },
  'templates/config.yaml': TEMPLATE,
});
