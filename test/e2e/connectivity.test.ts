// One process, so that these share a control plane.
import './connectivity/checks.js';
import './connectivity/checker.js';
