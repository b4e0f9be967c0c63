"""The bundled games. They register through entry points, as a third party's would."""
