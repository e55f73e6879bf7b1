# The daemon's settings. With: namespace, defaultNetworkDir, outputDir, settings (those in which the two resources differ).
apiVersion: v1
kind: ConfigMap
metadata:
  name: multus-daemon-config
  namespace: ${{ namespace }}
data:
  # From CNI version 0.4.0 on, Multus refuses a default network of an older version.
  # clusterNetwork names a folder. Given the path of a .conflist, Multus 4.2 and 4.3 drop the plugins' settings when a pod
  # is deleted, and its address is never released.
  daemon-config.json: |
    ${{ toJSON(merge({
      cniVersion: "0.3.1",
      chrootDir: "/hostroot",
      binDir: operands.cniBinDir,
      cniConfigDir: outputDir,
      multusAutoconfigDir: defaultNetworkDir,
      clusterNetwork: "{multus.hosts.linksDir}/",
      multusConfigFile: "auto",
      logLevel: "verbose",
      logToStderr: true,
    }, settings)) }}
