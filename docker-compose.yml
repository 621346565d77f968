# A Neo4j server for a group. See docs/stores.md.
services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to a password of at least 8 characters}"
      # An import is one transaction, and 100,000 records need this much.
      NEO4J_server_memory_heap_initial__size: 6g
      NEO4J_server_memory_heap_max__size: 6g
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_usage__report_enabled: "false"
    volumes:
      - neo4j-data:/data

volumes:
  neo4j-data:
