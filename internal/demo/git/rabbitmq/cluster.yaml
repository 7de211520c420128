apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata: {name: events, namespace: shop}
spec: {replicas: 3}
