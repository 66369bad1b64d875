recipe: default.v1
language: en
pipeline: null
policies: null
