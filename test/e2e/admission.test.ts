// One process, so that these share a control plane.
import './admission/kubectl.js';
import './admission/floor.js';
import './admission/unserved.js';
import './admission/uninstall.js';
