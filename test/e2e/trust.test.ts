// One process, so that these share a control plane.
import './trust/pki.js';
import './trust/signer.js';
import './trust/ca-injector.js';
import './trust/mtu.js';
