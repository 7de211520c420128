apiVersion: v2
name: squall
description: Keep watch on what a node or zone failure would break
type: application
version: 0.1.0
appVersion: dev
# The spread constraints and the budget use fields that are on by default from 1.27.
kubeVersion: ">=1.27.0-0"
