<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.culebra.examples</groupId>
  <artifactId>arrow</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>22</maven.compiler.release>
    <toolchain.jdk.version>[22,)</toolchain.jdk.version>
    <java.command>java</java.command>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.culebra</groupId>
      <artifactId>culebra</artifactId>
      <version>0.2.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-vector</artifactId>
      <version>19.0.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <version>19.0.0</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.17</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-toolchains-plugin</artifactId>
        <version>3.3.0</version>
        <executions>
          <execution>
            <goals>
              <goal>select-jdk-toolchain</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.command}</executable>
              <arguments>
                <argument>--enable-native-access=ALL-UNNAMED</argument>
                <!-- Arrow needs this one, with or without Culebra. -->
                <argument>--add-opens=java.base/java.nio=ALL-UNNAMED</argument>
                <argument>-classpath</argument>
                <classpath/>
                <argument>example.Main</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- When Maven's own JDK is new enough, no toolchain is chosen, and a bare "java" would be the one on the PATH. -->
    <profile>
      <id>new-jdk</id>
      <activation>
        <jdk>[22,)</jdk>
      </activation>
      <properties>
        <java.command>${java.home}/bin/java</java.command>
      </properties>
    </profile>
  </profiles>
</project>
