# docker compose --file saved_models/compose.yaml up
services:
  serving:
    image: tensorflow/serving:2.20.0
    platform: linux/amd64 # the only one that it is built for
    entrypoint: tensorflow_model_server
    command:
      - --port=8500
      - --rest_api_port=8501
      - --model_config_file=/models/models.config
      - --model_config_file_poll_wait_seconds=60
      - --enable_batching
      - --batching_parameters_file=/models/batching.config
    # The server has no authentication, so only this computer can reach it.
    ports:
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    volumes:
      - .:/models:ro
    restart: unless-stopped
