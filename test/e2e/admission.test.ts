// One process, so that these share a control plane.
import './admission/floor.js';
import './admission/kubectl.js';
import './admission/unserved.js';
import './admission/uninstall.js';
