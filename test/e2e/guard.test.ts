// One process, so that these share a control plane.
import './guard/webhook.js';
import './guard/installed.js';
