"""The HTTP API, served by API Gateway and by `insight serve`."""
