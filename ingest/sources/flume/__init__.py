"""Apache Flume: the configuration files of agents."""
