apiVersion: batch/v1
kind: CronJob
metadata: {name: orders-export}
spec:
  schedule: "0 2 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: export, image: "orders-export:3"}]
