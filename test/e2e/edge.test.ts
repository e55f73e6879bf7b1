// One process, so that these share a control plane.
import './edge/proxy.js';
import './edge/egress-router.js';
import './edge/ingress.js';
