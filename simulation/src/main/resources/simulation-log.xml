<?xml version="1.0" encoding="UTF-8"?>
<!-- The product's log, between the steps of a trace. -->
<Configuration status="off">
  <Appenders>
    <Console name="trace" target="SYSTEM_ERR">
      <PatternLayout pattern="              %p %t %c{1}: %m%n%ex{1}"/>
    </Console>
  </Appenders>
  <Loggers>
    <Logger name="io.kelpline" level="${sys:simulation.log:-off}"/>
    <Root level="off">
      <AppenderRef ref="trace"/>
    </Root>
  </Loggers>
</Configuration>
