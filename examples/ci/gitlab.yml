# Add to .gitlab-ci.yml, and fill in WHEEL_URL. GitLab compares the report with that of the target
# branch, so the job runs on both.
cudalint:
  image: python:3.12-bookworm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - pip install --no-index WHEEL_URL
    - cudalint --format gitlab > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
